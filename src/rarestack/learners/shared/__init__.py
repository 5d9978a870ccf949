"""What the learners have in common: the contract, encoders and numerics."""
