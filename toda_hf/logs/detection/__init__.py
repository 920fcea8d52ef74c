"""Works out which columns, speakers and conversations an unknown table holds."""
