package watch

import (
	"path"
	"slices"
	"strings"
)

// interpreter says how to find the script on a command line.
type interpreter struct {
	names  []string
	inline []string // options after which there is code, and no script
	valued []string // options that take the next argument
	module string   // the option that names a module to run
}

var interpreters = []interpreter{
	{
		names:  []string{"node", "nodejs", "bun", "deno"},
		inline: []string{"-e", "--eval", "-p", "--print", "eval"},
		valued: []string{
			"-r", "--require", "--import", "--loader", "--experimental-loader", "-C", "--conditions", "--env-file",
		},
	},
	{names: []string{"python", "pypy"}, inline: []string{"-c"}, valued: []string{"-W", "-X"}, module: "-m"},
	{
		names: []string{"sh", "bash", "dash", "ash", "zsh"}, inline: []string{"-c", "-ec", "-lc", "-ic", "-xc"},
		valued: []string{"-o"},
	},
	{names: []string{"ruby", "perl", "php"}, inline: []string{"-e", "-E", "-r"}, valued: []string{"-I", "-d"}},
}

// programName returns the script or module that an interpreter was given, or else the program.
func programName(program string, argv []string, absolute func(string) string) string {
	name := strings.TrimRight(path.Base(program), "0123456789.")
	at := slices.IndexFunc(interpreters, func(i interpreter) bool { return slices.Contains(i.names, name) })
	if at < 0 {
		return program
	}
	known := interpreters[at]
	for i := 1; i < len(argv); i++ {
		switch arg := argv[i]; {
		case slices.Contains(known.inline, arg) || arg == "-" || arg == "":
			return program
		case arg == known.module && i+1 < len(argv):
			return argv[i+1]
		case slices.Contains(known.valued, arg):
			i++
		case arg[0] != '-' && arg != "run":
			return absolute(arg)
		}
	}
	return program
}
