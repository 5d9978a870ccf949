"""What every other package stands on: errors, whole-file writes, parallel work, log-odds."""
