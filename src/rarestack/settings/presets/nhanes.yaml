# Any outcome in NHANES adults, from the AST paper's predictors.
data: {source: nhanes}
cohort:
  id: SEQN
  distinct_rows: true
  eligible: {RIDAGEYR: {min: 18}}
  drop: [cycle]
  categorical: [RIAGENDR]
  indices: [VNEGFR, homa_ir, nlr, plr, sii, tg_hdl_ratio, tyg_index]
  ranges: {BMXBMI: {min: 10, max: 150}}
  missing_codes: {ALQ130: [777, 999]}
  levels: {RIAGENDR: {"1": male, "2": female}}
  subgroups: [RIAGENDR, RIDAGEYR, RIDRETH1, cycle]
  bands: {RIDAGEYR: [40, 60]}
