package route

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A classifier is multinomial logistic regression over TF-IDF features. Its fields are exported for gob.
type classifier struct {
	// Features are sorted. Each has its inverse document frequency, and one weight for each label.
	Features []string
	IDF      []float32
	// Weights holds signed bytes, in units of Scale.
	Weights []byte
	Scale   float32
	Bias    []float32
}

// A sample is the features of one text: those of its words, and those of their letters.
type sample struct{ words, letters []string }

// An entry is one feature of a vector, by its index.
type entry struct {
	feature int
	value   float32
}

// vector returns a sample's TF-IDF values. Its words and its letters each have length one, so neither drowns the other.
func (c *classifier) vector(s sample) []entry {
	var vector []entry
	for _, features := range [][]string{s.words, s.letters} {
		start := len(vector)
		var sumOfSquares float32
		for _, feature := range features {
			if i, ok := slices.BinarySearch(c.Features, feature); ok {
				vector = append(vector, entry{i, c.IDF[i]})
				sumOfSquares += c.IDF[i] * c.IDF[i]
			}
		}
		length := float32(math.Sqrt(float64(sumOfSquares)))
		for i := start; i < len(vector); i++ {
			vector[i].value /= length
		}
	}
	return vector
}

// probabilities returns the probability of each label.
func (c *classifier) probabilities(s sample) []float32 {
	scores := slices.Clone(c.Bias)
	for _, e := range c.vector(s) {
		for label := range scores {
			scores[label] += float32(int8(c.Weights[e.feature*len(scores)+label])) * c.Scale * e.value
		}
	}
	softmax(scores)
	return scores
}

func softmax(scores []float32) {
	top := slices.Max(scores)
	var total float32
	for i := range scores {
		scores[i] = float32(math.Exp(float64(scores[i] - top)))
		total += scores[i]
	}
	for i := range scores {
		scores[i] /= total
	}
}

const (
	// minSamples is how many samples must have a feature for it to count.
	minSamples   = 2
	epochs       = 20
	learningRate = 2.0
)

// train fits a classifier by stochastic gradient descent. answers holds the index of each sample's label.
// The order of the samples is shuffled from a fixed seed, so the result is always the same.
func train(labels int, samples []sample, answers []int) classifier {
	c := classifier{Bias: make([]float32, labels)}
	c.selectFeatures(samples)
	vectors := make([][]entry, len(samples))
	for i, s := range samples {
		vectors[i] = c.vector(s)
	}

	weights := make([]float32, len(c.Features)*labels)
	random := rand.New(rand.NewPCG(1, 1))
	for epoch := range epochs {
		rate := learningRate * float32(epochs-epoch) / epochs
		for _, i := range random.Perm(len(samples)) {
			descend(weights, c.Bias, vectors[i], answers[i], rate)
		}
	}
	c.quantize(weights)
	return c
}

func (c *classifier) selectFeatures(samples []sample) {
	counts := map[string]int{}
	for _, s := range samples {
		for _, feature := range slices.Concat(s.words, s.letters) {
			counts[feature]++
		}
	}
	for feature, count := range counts {
		if count >= minSamples {
			c.Features = append(c.Features, feature)
		}
	}
	slices.Sort(c.Features)
	for _, feature := range c.Features {
		idf := 1 + math.Log(float64(len(samples))/float64(counts[feature]))
		c.IDF = append(c.IDF, float32(idf))
	}
}

// descend takes one step against the gradient of one sample's loss.
func descend(weights, bias []float32, vector []entry, answer int, rate float32) {
	const biasRate = 0.05 // every sample moves the bias, so it takes smaller steps
	row := func(e entry) []float32 { return weights[e.feature*len(bias):][:len(bias)] }

	gradient := slices.Clone(bias)
	for _, e := range vector {
		for label, weight := range row(e) {
			gradient[label] += weight * e.value
		}
	}
	softmax(gradient)
	gradient[answer]--

	for label, slope := range gradient {
		bias[label] -= rate * biasRate * slope
	}
	for _, e := range vector {
		weights := row(e)
		for label, slope := range gradient {
			weights[label] -= rate * slope * e.value
		}
	}
}

// quantize stores each weight in one byte.
func (c *classifier) quantize(weights []float32) {
	var largest float32
	for _, weight := range weights {
		largest = max(largest, weight, -weight)
	}
	c.Scale = largest / math.MaxInt8
	c.Weights = make([]byte, len(weights))
	for i, weight := range weights {
		c.Weights[i] = byte(int8(math.Round(float64(weight / c.Scale))))
	}
}
