"""What chains add to linking: votes, span alignment and the study, as pure functions of Documents."""
