"""Where rows come from: table files, NHANES and the simulated cohort."""
