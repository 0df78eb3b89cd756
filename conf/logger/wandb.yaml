mode: null  # online, offline or disabled; null is online if you have credentials
project: dehazelab
entity: null
group: null  # null is the sweep's folder
tags: []
upload_own_images: false  # pictures of your own images stay on this machine unless true
upload_machine_details: false  # the host's name, the command, the git remote, the packages and the system's load
