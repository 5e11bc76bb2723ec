package scan

// MayAskClient goes by the source. A program that has none is compiled, and so is quick to start again.
func (s *subject) MayAskClient() bool { return s.source().Files == 0 || s.source().AsksClient }
