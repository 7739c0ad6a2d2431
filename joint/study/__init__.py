"""What chains add to linking: the study, and its report."""
