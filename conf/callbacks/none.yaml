# Lightning callbacks, each under a name of your choice with its _target_.
# Every run has its own checkpoint, curves and progress bar whatever stands here.
{}
