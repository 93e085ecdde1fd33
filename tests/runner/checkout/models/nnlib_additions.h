extern "C" int xa_nn_repository_double(float* out, const float* in, int count);
