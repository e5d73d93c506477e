#pragma once

#include "core/signals/hermite.hpp"
