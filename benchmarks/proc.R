# Prints the greatest Youden's J, and the CPU seconds that pROC takes to bootstrap its best threshold.
suppressMessages(library(pROC))
args <- commandArgs(TRUE)
n <- as.integer(args[2])
columns <- readBin(args[1], "double", 2 * n)
curve <- roc(columns[n + 1:n], columns[1:n], direction = "<", quiet = TRUE)
used <- system.time(ci.coords(curve, "best", ret = "threshold", best.policy = "random", boot.n = as.integer(args[3])))
cat(sprintf("%.15g", c(max(curve$sensitivities + curve$specificities - 1), used[[1]] + used[[2]])))
