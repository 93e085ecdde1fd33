char ring[1] = {1};
