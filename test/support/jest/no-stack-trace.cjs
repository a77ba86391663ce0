// cdktf keeps a stack trace with every token, and jest would put each frame through a source map.
exports.captureStackTrace = () => [];
