"""params.yaml: its typed sections, its defaults and the presets."""
