"""openSMILE's feature sets. openSMILE itself is licensed for non-commercial use."""
