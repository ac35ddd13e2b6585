package contrast

import "math"

// logChance is the logarithm of Fisher's exact test, on one side: the chance that at least so many
// failures are among some of the cases, if the failures fall at random. It takes a count that is
// above what chance would give on average, from where the terms of the sum only get smaller.
func logChance(among, of Count) float64 {
	first := logChoose(of.Failed, among.Failed) + logChoose(of.Committed, among.Committed) -
		logChoose(of.total(), among.total())
	sum, term := 1.0, 1.0 // as multiples of the first, which may be too small for a float
	for f, c := among.Failed, among.Committed; f < of.Failed && c > 0; f, c = f+1, c-1 {
		term *= float64(of.Failed-f) / float64(f+1) * float64(c) / float64(of.Committed-c+1)
		sum += term
	}
	return first + math.Log(sum)
}

func logChoose(n, k int) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int) float64 {
	log, _ := math.Lgamma(float64(n + 1))
	return log
}

// correlation is Pearson's, or 0 if either list has only one value.
func correlation(xs, ys []float64) float64 {
	spread := math.Sqrt(covariance(xs, xs) * covariance(ys, ys))
	if spread == 0 {
		return 0
	}
	return covariance(xs, ys) / spread
}

func covariance(xs, ys []float64) float64 {
	var x, y, xy float64
	for i := range xs {
		x, y, xy = x+xs[i], y+ys[i], xy+xs[i]*ys[i]
	}
	n := float64(len(xs))
	return (n*xy - x*y) / (n * n)
}
