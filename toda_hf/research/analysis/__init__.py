"""The analyses of Maheshwari and Nangi's paper: its table 8, and its three figures."""
