# NHANES 1999-2018 (US National Center for Health Statistics, public domain).

# The files of each cycle, by its first year. The demographics come first.
files:
  1999: [DEMO, ALQ, BMX, LAB06, LAB10, LAB10AM, LAB11, LAB13, LAB13AM, LAB18, LAB25]
  2001: [DEMO_B, ALQ_B, BMX_B, L06_B, L10AM_B, L10_B, L11_B, L13AM_B, L13_B, L25_B, L40FE_B,
         L40_B]
  2003: [DEMO_C, ALQ_C, BMX_C, L06TFR_C, L10AM_C, L10_C, L11_C, L13AM_C, L13_C, L25_C, L40FE_C,
         L40_C]
  2005: [DEMO_D, ALQ_D, BIOPRO_D, BMX_D, CBC_D, CRP_D, FERTIN_D, FETIB_D, GHB_D, GLU_D, HDL_D,
         TCHOL_D, TRIGLY_D]
  2007: [DEMO_E, ALQ_E, BIOPRO_E, BMX_E, CBC_E, CRP_E, FERTIN_E, GHB_E, GLU_E, HDL_E, TCHOL_E,
         TRIGLY_E]
  2009: [DEMO_F, ALQ_F, BIOPRO_F, BMX_F, CBC_F, CRP_F, FERTIN_F, GHB_F, GLU_F, HDL_F, TCHOL_F,
         TRIGLY_F]
  2011: [DEMO_G, ALQ_G, BIOPRO_G, BMX_G, CBC_G, GHB_G, GLU_G, HDL_G, TCHOL_G, TRIGLY_G]
  2013: [DEMO_H, ALQ_H, BIOPRO_H, BMX_H, CBC_H, GHB_H, GLU_H, HDL_H, INS_H, TCHOL_H, TRIGLY_H]
  2015: [DEMO_I, ALQ_I, BIOPRO_I, BMX_I, CBC_I, FERTIN_I, GHB_I, GLU_I, HDL_I, HSCRP_I, INS_I,
         TCHOL_I, TRIGLY_I]
  2017: [DEMO_J, ALQ_J, BIOPRO_J, BMX_J, CBC_J, FERTIN_J, FETIB_J, GHB_J, GLU_J, HDL_J, HSCRP_J,
         INS_J, TCHOL_J, TRIGLY_J]

# Earlier names of a variable.
renamed: {LBDHDL: LBDHDD, LBXHDD: LBDHDD, LBDHDLSI: LBDHDDSI, LBDSCR: LBXSCR, LBDSLDSI: LBXSLDSI,
          LBDFER: LBXFER, LBXPCT: LBDPCT, LBDSPH: LBXSPH, LBDSAPSI: LBXSAPSI, LBDSTB: LBXSTB,
          LBXGLUSI: LBDGLUSI, LBXINSI: LBDINSI, LBDTIB: LBXTIB, LBDHCY: LBXHCY, LBDBAP: LBXBAP,
          URDNT: URXNT, ALQ100: ALQ101, ALD100: ALQ101}

# A variable that is another one times a factor.
other_units:
  LBDFERSI: [LBXFER, 1]
  LBDGLUSI: [LBXGLU, 0.05551]
  LBDHDDSI: [LBDHDD, 0.02586]
  LBDINSI: [LBXIN, 6]
  LBDIRNSI: [LBXIRN, 0.179]
  LBDLDLSI: [LBDLDL, 0.02586]
  LBDLDMSI: [LBDLDLM, 0.02586]
  LBDLDNSI: [LBDLDLN, 0.02586]
  LBDSALSI: [LBXSAL, 10]
  LBDSBUSI: [LBXSBU, 0.357]
  LBDSCASI: [LBXSCA, 0.25]
  LBDSCHSI: [LBXSCH, 0.02586]
  LBDSCRSI: [LBXSCR, 88.4]
  LBDSGBSI: [LBXSGB, 10]
  LBDSGLSI: [LBXSGL, 0.05551]
  LBDSIRSI: [LBXSIR, 0.1791]
  LBDSPHSI: [LBXSPH, 0.3229]
  LBDSTBSI: [LBXSTB, 17.1]
  LBDSTPSI: [LBXSTP, 10]
  LBDSTRSI: [LBXSTR, 0.01129]
  LBDSUASI: [LBXSUA, 59.48]
  LBDTCSI: [LBXTC, 0.02586]
  LBDTIBSI: [LBXTIB, 0.179]
  LBDTRSI: [LBXTR, 0.01129]
  LBDUIBSI: [LBXUIB, 0.179]

# The same thing, by another method or in other steps.
same_quantity: {LBXSGL: LBXGLU, LBXSTR: LBXTR, LBXSCH: LBXTC, LBXSIR: LBXIRN, LBXHSCRP: LBXCRP,
                LBDLDLM: LBDLDL, LBDLDLN: LBDLDL, LBDHRPLC: LBXCRP, LBDINLC: LBXIN,
                LBDSTBLC: LBXSTB, BMDBMIC: BMXBMI, BMXRECUM: BMXHT, RIDAGEMN: RIDAGEYR,
                RIDAGEEX: RIDAGEYR, RIDEXAGY: RIDAGEYR, RIDEXAGM: RIDAGEYR}

computed_from:
  BMXBMI: [BMXWT, BMXHT]
  LBDLDL: [LBXTC, LBDHDD, LBXTR]
  LBDPCT: [LBXIRN, LBXTIB, LBXUIB]
  LBXTIB: [LBXIRN, LBXUIB]
  LBDLYMNO: [LBXWBCSI, LBXLYPCT]
  LBDNENO: [LBXWBCSI, LBXNEPCT]
  LBDMONO: [LBXWBCSI, LBXMOPCT]
  LBDEONO: [LBXWBCSI, LBXEOPCT]
  LBDBANO: [LBXWBCSI, LBXBAPCT]
  LBXHCT: [LBXRBCSI, LBXMCVSI]
  LBXMCHSI: [LBXHGB, LBXRBCSI]
  LBXMC: [LBXHGB, LBXHCT]
  LBXSGB: [LBXSTP, LBXSAL]
  LBXSOSSI: [LBXSNASI, LBXSGL, LBXSBU]

# Steps from one analyser to the next, applied in turn to the first and last `cycles` and those
# between. A polynomial has its highest power first, and a log_line is a line between the log10 of
# both scales. Each comment names CDC's codebook.
bridges:
  LBXFER:
    - cycles: [1999, 2001]  # L06TFR_C
      pieces:
        - {up_to: 25, polynomial: [1.2534, 1.4683]}
        - {up_to: 65, polynomial: [1.2001, 1.4693]}
        - {polynomial: [1.0791, 4.8183]}
    - {cycles: [1999, 2007], log_line: [0.989, 0.049]}  # FERTIN_F
    - {cycles: [1999, 2013], polynomial: [1.079, 0.2243]}  # FERTIN_I
  LBXHSCRP:
    - {cycles: [2017, 2017], up_to: 20, polynomial: [1.150, -0.3397]}  # HSCRP_J
  LBXGLU:
    - {cycles: [1999, 2003], polynomial: [0.9815, 3.5707]}  # GLU_D
    - {cycles: [1999, 2005], polynomial: [1, 1.148]}  # GLU_E
    - {cycles: [1999, 2013], polynomial: [1.023, -0.5108]}  # GLU_I
  LBXIN:
    - {cycles: [1999, 2001], polynomial: [1.0027, -2.2934]}  # L10AM_C
    - {cycles: [1999, 2003], polynomial: [0.9501, 1.4890]}  # GLU_D
    - {cycles: [1999, 2009], polynomial: [0.0011, 0.8868, -0.0744]}  # GLU_G
    - {cycles: [1999, 2011], log_line: [1.024, -0.0802]}  # INS_H
  LBXSCR:
    - {cycles: [1999, 1999], polynomial: [1.013, 0.147]}  # LAB18
    - {cycles: [2005, 2005], polynomial: [0.978, -0.016]}  # BIOPRO_D
    - {cycles: [2017, 2017], polynomial: [1.051, -0.06945]}  # BIOPRO_J, as are the rest
  LBXSAL: [{cycles: [2017, 2017], polynomial: [1.044, 0.01128]}]
  LBXSAPSI: [{cycles: [2017, 2017], log_line: [1.001, -0.04294]}]
  LBXSASSI: [{cycles: [2017, 2017], polynomial: [1.018, 3.762]}]
  LBXSATSI: [{cycles: [2017, 2017], polynomial: [1.013, 2.688]}]
  LBXSBU: [{cycles: [2017, 2017], polynomial: [1.001, 0.4488]}]
  LBXSCH: [{cycles: [2017, 2017], polynomial: [1.046, -2.203]}]
  LBXSCK: [{cycles: [2017, 2017], polynomial: [0.9360, 1.059]}]
  LBXSGTSI: [{cycles: [2017, 2017], polynomial: [0.8042, 2.363]}]
  LBXSIR: [{cycles: [2017, 2017], polynomial: [0.9776, -4.494]}]
  LBXSLDSI: [{cycles: [2017, 2017], polynomial: [0.8568, 2.062]}]
  LBXSTR: [{cycles: [2017, 2017], polynomial: [0.9655, -7.020]}]
  LBXSUA: [{cycles: [2017, 2017], polynomial: [0.9323, 0.2326]}]

levels:
  RIAGENDR: &sex {1: male, 2: female}
  DMDHRGND: *sex
  RIDRETH1: {1: Mexican American, 2: Other Hispanic, 3: Non-Hispanic White, 4: Non-Hispanic Black,
             5: Other or multiracial}
  RIDRETH3: {1: Mexican American, 2: Other Hispanic, 3: Non-Hispanic White, 4: Non-Hispanic Black,
             6: Non-Hispanic Asian, 7: Other or multiracial}
  DMDEDUC2: {1: below 9th grade, 2: 9th to 11th grade, 3: high school, 4: some college,
             5: college graduate}
  DMDMARTL: {1: married, 2: widowed, 3: divorced, 4: separated, 5: never married,
             6: living with a partner}
  DMDCITZN: {1: citizen, 2: not a citizen}
  RIDEXPRG: {1: pregnant, 2: not pregnant, 3: not ascertained}
  ALQ101: &yes_no {1: "yes", 2: "no"}
  ALQ110: *yes_no
  ALQ111: *yes_no
  ALQ150: *yes_no
  ALQ151: *yes_no
  DMQMILIT: *yes_no
  DMQMILIZ: *yes_no

# The AST paper's. These names, and those below, stand in for CDC's longer labels.
predictors:
  RIAGENDR: Sex
  RIDAGEYR: Age (years)
  ALQ130: Drinks per drinking day
  BMXBMI: Body mass index (kg/m²)
  BMXHT: Height (cm)
  BMXWT: Weight (kg)
  LBDFERSI: Ferritin (µg/L)
  LBDHDD: HDL cholesterol (mg/dL)
  LBDIRNSI: Serum iron (µmol/L)
  LBDLDL: LDL cholesterol (mg/dL)
  LBDLYMNO: Lymphocytes (1000/µL)
  LBDNENO: Neutrophils (1000/µL)
  LBDPCT: Transferrin saturation (%)
  LBDSTBSI: Total bilirubin (µmol/L)
  LBXCRP: C-reactive protein (mg/dL)
  LBXFER: Ferritin (ng/mL)
  LBXGH: HbA1c (%)
  LBXGLU: Fasting glucose (mg/dL)
  LBXHGB: Haemoglobin (g/dL)
  LBXHSCRP: High-sensitivity CRP (mg/L)
  LBXIN: Insulin (µU/mL)
  LBXPLTSI: Platelets (1000/µL)
  LBXSBU: Urea nitrogen (mg/dL)
  LBXSCK: Creatine kinase (U/L)
  LBXSCR: Creatinine (mg/dL)
  LBXSLDSI: Lactate dehydrogenase (U/L)
  LBXSUA: Uric acid (mg/dL)
  LBXTC: Total cholesterol (mg/dL)
  LBXTR: Fasting triglycerides (mg/dL)
  LBXWBCSI: White cells (1000/µL)

routine_panel:
  LBXSAL: Albumin (g/dL)
  LBXSGB: Globulin (g/dL)
  LBXSTP: Total protein (g/dL)
  LBXSIR: Iron, routine panel (µg/dL)
  LBXSCA: Calcium (mg/dL)
  LBXSPH: Phosphorus (mg/dL)
  LBXSNASI: Sodium (mmol/L)
  LBXSKSI: Potassium (mmol/L)
  LBXSCLSI: Chloride (mmol/L)
  LBXSC3SI: Bicarbonate (mmol/L)
  LBXSOSSI: Osmolality (mmol/kg)
  LBXSTR: Triglycerides, routine panel (mg/dL)
  LBXSGL: Glucose, routine panel (mg/dL)
  LBXMCVSI: Mean cell volume (fL)
  LBXMCHSI: Mean cell haemoglobin (pg)
  LBXMC: Cell haemoglobin concentration (g/dL)
  LBXRDW: Red cell distribution width (%)
  LBXMPSI: Mean platelet volume (fL)
  LBXRBCSI: Red cells (million/µL)
  LBXMOPCT: Monocytes (%)
  LBXEOPCT: Eosinophils (%)
  BMXWAIST: Waist (cm)
  BMXARMC: Arm circumference (cm)

other_names:
  LBXSASSI: AST (U/L)
  RIDRETH1: Race/Hispanic origin
  cycle: Survey cycle (first year)
  survey: Survey weight
  VNEGFR: eGFR (mL/min/1.73 m²)
  homa_ir: HOMA-IR
  nlr: Neutrophil-lymphocyte ratio
  plr: Platelet-lymphocyte ratio
  sii: Systemic immune-inflammation index
  tg_hdl_ratio: Triglyceride-HDL ratio
  tyg_index: Triglyceride-glucose index
