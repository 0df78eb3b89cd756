mode: null  # online, offline or disabled; null is online if you have credentials
project: dehazelab
entity: null
group: null  # null is the sweep's folder
tags: []
upload_own_images: false  # pictures of the dataset "folder" stay on this machine unless true
