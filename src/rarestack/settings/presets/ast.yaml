# Elevated AST, with the default model. Laid over nhanes.yaml.
cohort:
  eligible: {RIDAGEYR: {min: 18}, LBXSASSI: {above: 0}}
label: {column: LBXSASSI, by: RIAGENDR, uln: {male: 48, female: 43, default: 45}}
report: {title: Elevated AST in adults}
