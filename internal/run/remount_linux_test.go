package run

import (
	"os"
	"testing"

	"belljar/internal/acquire"
	"belljar/internal/sandbox"
)

// saveDotEnv replaces the project's .env as an editor does, just before a tool call.
func (f fixture) saveDotEnv(wall *fakeWall) *session {
	s := f.session("server", f.policy("write ${project}"))
	f.startBehind(wall, s, acquire.Plan{})
	f.must(os.Rename(f.root+"/saved", f.root+"/work/.env"))
	s.reporter.Calling("")
	return s
}

func TestASavedFileIsMaskedAgainBeforeTheNextCall(t *testing.T) {
	f := newFixture(t, "work/.env", "saved")
	wall := &fakeWall{features: sandbox.Features{Restrict: true}}
	s := f.saveDotEnv(wall)
	f.equal(f.mounts(wall.restrictions()), "mask ROOT/work/.env")
	if why := s.stopped.Load(); why != nil {
		t.Error(*why)
	}
}

func TestASavedFileIsMaskedAgainWhereItsFolderCannotBeWatched(t *testing.T) {
	f := newFixture(t, "work/.env", "saved")
	s := f.session("server", f.policy("write ${project}"))
	f.startBehind(&fakeWall{features: sandbox.Features{Restrict: true}}, s, acquire.Plan{})
	second := &fakeWall{features: sandbox.Features{Restrict: true}} // for a remounter beside the session's own
	r := &remounter{view: s.reporter.view, reporter: s.reporter}
	r.doWithoutWatcher()
	r.start(second, second.features, func(why error) { t.Error(why) })
	r.catchUp()
	f.must(os.Rename(f.root+"/saved", f.root+"/work/.env"))
	r.catchUp()
	r.catchUp()
	f.equal(f.mounts(second.restrictions()), "mask ROOT/work/.env")
}

func TestAWallThatCannotMaskItAgainStopsTheServer(t *testing.T) {
	f := newFixture(t, "work/.env", "saved")
	wall := &fakeWall{}
	why := f.saveDotEnv(wall).stopped.Load()
	if why == nil {
		t.Fatal("it was not stopped")
	}
	<-wall.Done()
	f.equal(*why, "stopped server: ROOT/work/.env was saved and could not be shielded again "+
		"(this wall cannot do that); start the server anew")
}
