package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"belljar/internal/evidence"
	"belljar/internal/scan"
	"belljar/internal/target"
)

var _ = register(newScanCommand)

func newScanCommand() *cobra.Command {
	var flags scanFlags
	var files recordFlags
	var sbomFile string
	var fresh bool
	cmd := &cobra.Command{
		Use:   "scan [TARGET...] [-- COMMAND ARG...]",
		Short: "Read a server, run it in a sandbox with decoy secrets, call its tools, and report",
		Long: `Scan reads a server's code, starts it in a sandbox with decoy secrets and no
network, calls its tools, and reports what it did. Skills, plugins and hooks get the
same treatment. With no target, it scans all that 'belljar list' finds, and does
not run a server again that is unchanged since a scan of the last week.

A target is one of:
  npx:PACKAGE[@VERSION]     an npm package
  uvx:PACKAGE[==VERSION]    a Python package
  docker:IMAGE              a container image
  git:URL[#REF]             a repository
  https://HOST/PATH         a remote server, which is only listed
  a folder of source, a package archive, a .wasm file, or a saved tool list (.json)
  a skill or a plugin: its folder, or an archive (.zip, .skill, .tar.gz)
  a bundle (.mcpb, .dxt), or a marketplace (marketplace.json)
  the name of one of your agents' servers, skills, plugins or hooks, as 'belljar list' shows it

A folder, archive or repository is searched. Each server, skill and plugin in it is
scanned, and so is each hook, task and server that an agent would start on opening it.

After one target, the words that follow -- are that server's arguments. With no
target, they are the command that starts the server.

Exit codes: 0 nothing at or above --fail-on, 1 findings, 2 the job could not be done.`,
		Example: `  belljar scan npx:@modelcontextprotocol/server-everything
  belljar scan npx:@modelcontextprotocol/server-filesystem -- ~/notes
  belljar scan ~/Downloads/release-notes.skill
  belljar scan --env SERVICE_TOKEN -- node build/server.js
  belljar scan --from .mcp.json --format sarif --fail-on medium`,
		RunE: func(cmd *cobra.Command, args []string) error {
			records, err := files.load(false)
			if err != nil {
				return err
			}
			targets, err := flags.targets(cmd, args)
			if err != nil {
				return err
			}
			store := scan.OpenStore()
			flags.scan.Reuse, flags.records = flags.reuse(store, targets, fresh || len(args) > 0), records
			all := flags.scanAll(cmd, targets)
			store.Keep(all)
			records.NoteDrift(all)
			records.accept(all)
			unsaved := writeSBOM(sbomFile, all)
			return cmp.Or(unsaved, flags.finish(cmd, all))
		},
	}
	flags.bind(cmd)
	files.bind(cmd)
	cmd.Flags().StringVar(&sbomFile, "sbom", "", "write a CycloneDX bill of materials to this `file`")
	cmd.Flags().BoolVar(&fresh, "fresh", false, "with no target, also run the servers that are unchanged")
	return cmd
}

// reuse returns the scan.Options.Reuse for the servers of the user's agents, and nil for any others.
// A fresh scan takes nothing from the store, but what it sees is to replace what is there.
func (f *scanFlags) reuse(
	store *scan.Store, targets []target.Target, fresh bool,
) func(evidence.Basis) *evidence.Evidence {
	isNoAgents := func(t target.Target) bool { return t.Named && len(t.Entries) == 0 }
	switch {
	case len(f.from) > 0 || slices.ContainsFunc(targets, isNoAgents):
		return nil
	case fresh:
		return func(evidence.Basis) *evidence.Evidence { return nil }
	}
	return store.Find
}
