"""The report on a log: one HTML page that holds its own data, scripts and styles.

Whatever a reader can count or filter by is a `Mark` on a conversation or on one of its entries. A figure
counts the conversations that have some marks, and its link asks the list for the same marks, so they agree.
"""
