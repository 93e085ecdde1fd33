#if __has_include("feature.h")
char feature[40] = {1};
#endif
