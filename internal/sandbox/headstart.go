package sandbox

// HeadStarter is a Wall that can start init while its caller still works out the Spec.
type HeadStarter interface {
	HeadStart(likely Spec) (_ Wall, giveUp func())
}

// HeadStart returns a wall that builds the same sandboxes as wall, and its first one sooner if that is like
// the likely Spec. Of that, only Nested and the Live or Writable mounts count, and it grants nothing.
// Call giveUp once Start has returned or will not be called.
func HeadStart(wall Wall, likely Spec) (_ Wall, giveUp func()) {
	if w, ok := wall.(HeadStarter); ok {
		return w.HeadStart(likely)
	}
	return wall, func() {}
}
