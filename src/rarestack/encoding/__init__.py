"""From typed columns to the matrices that learners take."""
