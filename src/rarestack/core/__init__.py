"""What every other package stands on: settings, errors, files and parallel work."""
