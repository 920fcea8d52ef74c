"""Own outcomes: learns a label or a rating that a log has for each conversation, such as a reward."""
