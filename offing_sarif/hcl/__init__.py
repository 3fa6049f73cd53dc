"""HCL and the data formats that it loads: outline, expressions and evaluation. It knows no file names."""
