# Pękalska and Duin's experiment on NIST digits as their lab distributed them (an 18 MB download).
study: nist
parts: [curves, diagnostics]
data:
  builtin: nist
