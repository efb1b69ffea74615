package io.llmlatency.internal.floor;

/**
 * Weighted least squares in which no coefficient is negative and each term must pay for its place.
 * There are few terms, so every subset of them is tried.
 */
final class NonNegativeFit {
  /** Keeps the equations solvable when two terms say the same. */
  private static final double RIDGE = 1e-9;

  private final int terms;
  private final double[][] products;
  private final double[] targets;

  NonNegativeFit(int terms) {
    this.terms = terms;
    this.products = new double[terms][terms];
    this.targets = new double[terms];
  }

  static double dot(double[] x, double[] coefficients) {
    double sum = 0;
    for (int i = 0; i < x.length; i++) {
      sum += x[i] * coefficients[i];
    }
    return sum;
  }

  void add(double[] x, double y, double weight) {
    for (int i = 0; i < terms; i++) {
      if (x[i] != 0) {
        targets[i] += weight * x[i] * y;
        for (int j = 0; j <= i; j++) {
          products[i][j] += weight * x[i] * x[j];
        }
      }
    }
  }

  /** Returns the coefficients that minimize the weighted squares plus the costs of those in use. */
  double[] solve(double[] costs) {
    Search search = new Search(costs);
    search.extend(0, 0, 0);
    return search.best;
  }

  /** Walks the subsets depth first, so that each adds one row to a Cholesky decomposition. */
  private final class Search {
    private final double[] costs;
    private final int[] used = new int[terms];
    private final double[][] lower = new double[terms][terms];
    private final double[] projections = new double[terms];
    private double[] best = new double[terms];
    private double bestGain = Double.NEGATIVE_INFINITY;

    Search(double[] costs) {
      this.costs = costs;
    }

    void extend(int size, int firstTerm, double gainSoFar) {
      for (int term = firstTerm; term < terms; term++) {
        if (products[term][term] > 0) {
          used[size] = term;
          decompose(size);
          double gain = gainSoFar + projections[size] * projections[size] - costs[term];
          if (gain > bestGain) {
            keepUnlessNegative(size, gain);
          }
          extend(size + 1, term + 1, gain);
        }
      }
    }

    private void decompose(int row) {
      double target = targets[used[row]];
      for (int j = 0; j <= row; j++) {
        double sum = products[used[row]][used[j]] * (j == row ? 1 + RIDGE : 1);
        for (int k = 0; k < j; k++) {
          sum -= lower[row][k] * lower[j][k];
        }
        lower[row][j] = j == row ? Math.sqrt(sum) : sum / lower[j][j];
        target -= j == row ? 0 : lower[row][j] * projections[j];
      }
      projections[row] = target / lower[row][row];
    }

    private void keepUnlessNegative(int last, double gain) {
      double[] coefficients = new double[terms];
      for (int i = last; i >= 0; i--) {
        double value = projections[i];
        for (int j = i + 1; j <= last; j++) {
          value -= lower[j][i] * coefficients[used[j]];
        }
        coefficients[used[i]] = value / lower[i][i];
        if (!(coefficients[used[i]] > 0)) {
          return;
        }
      }
      best = coefficients;
      bestGain = gain;
    }
  }
}
