"""Reading, dehazing and writing video. Only the modules below import PyAV, which is slow."""

MUXERS = {
    ".mp4": "mp4",
    ".m4v": "mp4",  # FFmpeg's own choice is a narrower dialect for iPods
    ".mov": "mov",
    ".mkv": "matroska",
    ".webm": "webm",
    ".ts": "mpegts",
    ".nut": "nut",
    ".y4m": "yuv4mpegpipe",
}
"""The suffixes that can be written, with FFmpeg's names for their containers."""
USUAL_VIDEO = tuple(suffix for suffix in MUXERS if suffix != ".ts")
"""In an output folder, a video with any other suffix becomes MP4."""
READABLE_VIDEO = (
    *MUXERS,
    *(".avi", ".mts", ".m2ts", ".mpg", ".mpeg", ".wmv", ".flv", ".3gp", ".mxf", ".dv", ".vob"),
    *(".ogv", ".h264", ".hevc", ".mjpeg"),
)
