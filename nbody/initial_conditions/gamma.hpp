// The gamma function and its incomplete form, from exactly specified arithmetic. All need s > 0.
#pragma once

namespace starstream::nbody {

[[nodiscard]] double log_gamma(double s);

/// P(s, x) = 1 - Gamma(s, x) / Gamma(s): the share of the integral of t^(s - 1) exp(-t) that lies below x.
[[nodiscard]] double gamma_share(double s, double x);

/// The x at which gamma_share() is `share`, which is in (0, 1).
[[nodiscard]] double gamma_quantile(double s, double share);

}  // namespace starstream::nbody
