# The AST study on real NHANES, with the default model.
data: {source: nhanes}
