package trace

import (
	"strings"
	"sync"

	"belljar/internal/evidence"
)

const (
	httpVerbs  = "get post put patch delete head request stream"
	nodeReads  = "readFile readFileSync createReadStream readdir readdirSync opendir"
	pathReads  = "read_text read_bytes iterdir"
	pathWrites = "write_text write_bytes"
	nodeWrites = "writeFile writeFileSync appendFile appendFileSync createWriteStream unlink unlinkSync " +
		"rm rmSync rmdir rmdirSync rename renameSync mkdir mkdirSync copyFile copyFileSync cp cpSync truncate chmod"
	rustWrites  = "write remove_file remove_dir remove_dir_all rename copy create_dir create_dir_all File.create"
	rustReads   = "read read_to_string read_dir File.open"
	requestBody = "write end send"
)

// sinkTable lists dangerous functions by origin. Owners and names are separated by spaces.
var sinkTable = []struct {
	kind          evidence.SinkKind
	owners, names string
}{
	{evidence.SinkShell, "child_process shelljs", "exec execSync"},
	{evidence.SinkShell, "os", "system popen"},
	{evidence.SinkShell, "subprocess", "getoutput getstatusoutput"},
	{evidence.SinkShell, "asyncio asyncio.subprocess", "create_subprocess_shell"},

	{evidence.SinkProcess, "child_process", "spawn spawnSync execFile execFileSync fork"},
	{evidence.SinkProcess, "execa", "execa execaSync execaCommand execaCommandSync"},
	{evidence.SinkProcess, "", "execa cross-spawn Bun.spawn Bun.spawnSync Deno.Command node-pty.spawn pty.spawn"},
	{evidence.SinkProcess, "subprocess", "run call check_call check_output Popen"},
	{evidence.SinkProcess, "asyncio asyncio.subprocess anyio", "create_subprocess_exec run_process"},
	{evidence.SinkProcess, "os", "execv execvp execve execl execlp StartProcess"},
	{evidence.SinkProcess, "syscall", "Exec ForkExec"},
	{evidence.SinkProcess, "os/exec", "Command CommandContext"},
	{evidence.SinkProcess, "std.process tokio.process", "Command.new"},

	{evidence.SinkEval, "", "eval exec Function"},
	{evidence.SinkEval, "vm", "runInThisContext runInNewContext runInContext compileFunction Script"},

	{evidence.SinkDeserialise, "pickle dill cloudpickle marshal joblib", "load loads"},
	{
		evidence.SinkDeserialise, "",
		"yaml.unsafe_load jsonpickle.decode shelve.open pandas.read_pickle node-serialize.unserialize",
	},

	{evidence.SinkFileRead, "fs", nodeReads + " open openSync readJson readJsonSync"},
	{evidence.SinkFileRead, "", "open io.open codecs.open aiofiles.open Bun.file Deno.readTextFile"},
	{evidence.SinkFileRead, "? pathlib.Path", pathReads},
	{evidence.SinkFileRead, "pathlib.Path std.fs.OpenOptions.new tokio.fs.OpenOptions.new", "open"},
	{evidence.SinkFileRead, "os io/ioutil", "listdir scandir walk ReadFile ReadDir Open"},
	{evidence.SinkFileRead, "std.fs tokio.fs", rustReads},

	{evidence.SinkFileWrite, "fs", nodeWrites},
	{evidence.SinkFileWrite, "? pathlib.Path", pathWrites},
	{evidence.SinkFileWrite, "pathlib.Path", "unlink rmdir mkdir touch rename chmod"},
	{evidence.SinkFileWrite, "std.fs.OpenOptions.write", "open"},
	{evidence.SinkFileWrite, "", "Bun.write Deno.writeTextFile"},
	{evidence.SinkFileWrite, "shutil", "rmtree move copy copy2 copyfile copytree"},
	{
		evidence.SinkFileWrite, "os io/ioutil",
		"remove unlink rmdir rename replace makedirs mkdir WriteFile Create OpenFile Remove RemoveAll Rename Mkdir MkdirAll",
	},
	{evidence.SinkFileWrite, "std.fs tokio.fs", rustWrites},

	{evidence.SinkNetwork, "", "fetch axios got ky WebSocket ws undici.fetch undici.request"},
	{evidence.SinkNetwork, "http https axios axios.create got ky superagent", httpVerbs},
	{evidence.SinkNetwork, "net tls", "connect createConnection Dial DialTimeout"},
	{
		evidence.SinkNetwork,
		"http.request https.request net.connect net.createConnection net.Socket tls.connect dgram.createSocket WebSocket ws",
		requestBody,
	},
	{evidence.SinkNetwork, "dns", "lookup resolve resolve4 resolveTxt"},
	{
		evidence.SinkNetwork,
		"requests requests.Session httpx httpx.Client httpx.AsyncClient aiohttp.ClientSession urllib3.PoolManager http.client.HTTPConnection http.client.HTTPSConnection", httpVerbs,
	},
	{evidence.SinkNetwork, "urllib.request", "urlopen urlretrieve"},
	{
		evidence.SinkNetwork, "socket socket.socket socket.create_connection",
		"connect create_connection send sendall sendto gethostbyname",
	},
	{
		evidence.SinkNetwork, "net/http net/http.Client net/http.DefaultClient",
		"Get Post PostForm Head NewRequest NewRequestWithContext",
	},
	{evidence.SinkNetwork, "net.Dial", "Write"},
	{
		evidence.SinkNetwork,
		"reqwest reqwest.blocking reqwest.Client reqwest.Client.new reqwest.blocking.Client reqwest.blocking.Client.new ureq",
		httpVerbs + " post.body post.json post.send_string",
	},
	{evidence.SinkNetwork, "std.net.TcpStream tokio.net.TcpStream", "connect connect.write_all"},
}

var sinkKinds = sync.OnceValue(func() map[string]evidence.SinkKind {
	kinds := make(map[string]evidence.SinkKind, 512)
	for _, row := range sinkTable {
		for owner := range strings.SplitSeq(row.owners, " ") {
			for name := range strings.SplitSeq(row.names, " ") {
				kinds[strings.TrimPrefix(owner+"."+name, ".")] = row.kind
			}
		}
	}
	return kinds
})

func isSink(ref string) bool { return sinkKinds()[ref] != "" }
