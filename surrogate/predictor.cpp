#include "surrogate/predictor.hpp"
