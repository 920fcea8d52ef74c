"""The analyses of Maheshwari and Nangi's paper: its table 8, and its three figures."""

PICTURE_MARK = "Drawn by toda analyse"  # in each picture's metadata, so that a later run knows its own
