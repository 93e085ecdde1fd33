char option[OPTION] = {1}, variable[VARIABLE] = {1}, extra[EXTRA] = {1};
