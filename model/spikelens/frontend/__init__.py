"""From a file to spikes: decoding, segmentation, the spectrum and the encoder."""
