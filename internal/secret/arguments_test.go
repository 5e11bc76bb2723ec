package secret

import (
	"slices"
	"strings"
	"testing"
)

// In these lines, | separates arguments, and @@ is where the password stands.
func withPassword(line, password string) []string {
	return strings.Split(strings.Replace(line, "@@", password, 1), "|")
}

func TestAPasswordWithNoShapeIsFoundByItsPlace(t *testing.T) {
	for _, line := range []string{
		"--password|@@", "--db-pass=@@", "--dbpass|@@", "-e|PGPWD=@@", "-u|root|-p|@@", "--user=sa|-P|@@",
		"-uroot|-p@@1", "-u|ann@a.invalid|-p|@@", "--user|ann.lee|-p|@@", "me:@@@account/shop",
		"me:@@@tcp6(db.invalid)/shop", "me:@@@db.invalid:3306/shop", "--db=me/@@@db.invalid:1521/shop",
		"Server=db;Password=@@ and more;Port=1", "DRIVER={A B};UID=sa;PWD=@@", "Server=db;Pwd={a;@@};Port=1",
	} {
		if got := MaskArgs(withPassword(line, "opensesame")); strings.Contains(strings.Join(got, " "), "sesame") ||
			strings.Contains(strings.Join(got, " "), "more") {
			t.Errorf("%s is masked as %q", line, got)
		}
	}
}

func TestPortsPathsAndPackagesAreNoPasswords(t *testing.T) {
	args := strings.Fields(`-u bob -p 8080 -p 80:80 -p ./data -p src/app -port 1 -project=x -p ${PASSWORD} -p --quiet
		npm:name@latest owner/name@main image:tag@sha256:0123456789 git@a.invalid:22/r --bypass cache
		cd;PWD=$HOME cd;PWD=/srv/app -p dev -u https://a.invalid -p shop -u a.invalid -p shop -p`)
	if got := MaskCommand(args, nil); !slices.Equal(got, args) {
		t.Errorf("got  %q\nwant %q", got, args)
	}
}

func TestASecretVariableIsReplacedInsideAnArgument(t *testing.T) {
	env := map[string]string{"DB_PASSWORD": "Tulip-Mania", "TOKEN": "postgres", "REGION": "eu-west-1"}
	got := ReplaceRepeats(strings.Fields("me,Tulip-Mania,db Tulip-Maniac postgres eu-west-1"), env, Stored)
	if want := strings.Fields("me,{belljar:DB_PASSWORD},db Tulip-Maniac postgres eu-west-1"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
