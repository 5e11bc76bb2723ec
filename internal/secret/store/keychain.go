package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/zalando/go-keyring"

	"belljar/internal/base/fileio"
)

const (
	service = "belljar"
	// patience leaves a person time to unlock a keychain or a password manager.
	patience = time.Minute

	busVariable = "DBUS_SESSION_BUS_ADDRESS"
)

// ErrNoKeychain means that this machine, or this session, has none.
var ErrNoKeychain = errors.New("there is no keychain here")

var errKeyGone = errors.New("its key is no longer in the keychain")

// Sealed is data that is encrypted under a key of its own, which lies in the keychain. The keychain does not get
// the data itself: a server that is granted the keychain can read all in it, but cannot read belljar's folders.
type Sealed struct {
	Item string `json:"item"`
	Bus  string `json:"bus,omitempty"` // where the keychain was, since many agents pass no variable that says so
	Data []byte `json:"data"`
}

// Seal encrypts data. The label tells a person who looks at the keychain what the key is for.
func Seal(ctx context.Context, label string, data []byte) (*Sealed, error) {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	s := &Sealed{Item: label + " " + strings.ToLower(rand.Text()[:8]), Bus: sessionBus()}
	s.Data = newCipher(key).Seal(nil, nil, data, []byte(s.Item))
	_, err := s.ask(ctx, func() (string, error) { return "", keyring.Set(service, s.Item, hex.EncodeToString(key)) })
	if err == nil {
		_, err = s.Open(ctx) // the caller may be about to delete its only copy
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Open decrypts the data.
func (s *Sealed) Open(ctx context.Context) ([]byte, error) {
	text, err := s.ask(ctx, func() (string, error) { return keyring.Get(service, s.Item) })
	if err != nil {
		return nil, err
	}
	if key, err := hex.DecodeString(text); err == nil && len(key) == 32 {
		if data, err := newCipher(key).Open(nil, nil, s.Data, []byte(s.Item)); err == nil {
			return data, nil
		}
	}
	return nil, fmt.Errorf("%w as it was", errKeyGone)
}

// Discard takes the key out of the keychain, if it can. One that stays behind opens nothing. s may be nil.
func (s *Sealed) Discard(ctx context.Context) {
	if s != nil {
		_, _ = s.ask(ctx, func() (string, error) { return "", keyring.Delete(service, s.Item) })
	}
}

func newCipher(key []byte) cipher.AEAD {
	block, _ := aes.NewCipher(key) // which fails only for another length
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

var usesBus = runtime.GOOS != "darwin" && runtime.GOOS != "windows"

// sessionBus returns the address that this process was told of, or "".
func sessionBus() string {
	dir := os.Getenv("XDG_RUNTIME_DIR")
	switch address := os.Getenv(busVariable); {
	case !usesBus:
	case address != "" && address != "autolaunch:":
		return address
	case filepath.IsAbs(dir) && fileio.Exists(dir, "bus"):
		return "unix:path=" + dbus.EscapeBusAddressValue(filepath.Join(dir, "bus"))
	}
	return ""
}

var connecting sync.Mutex

// connect opens the connection that the library then uses. Left to itself, that would start a new bus.
func (s *Sealed) connect() error {
	connecting.Lock()
	defer connecting.Unlock()
	was, set := os.LookupEnv(busVariable)
	defer func() {
		if _ = os.Unsetenv(busVariable); set {
			_ = os.Setenv(busVariable, was)
		}
	}()
	for _, address := range []string{sessionBus(), s.Bus} {
		if address == "" || os.Setenv(busVariable, address) != nil {
			continue
		} else if _, err := dbus.SessionBus(); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%w, as no session bus answers; sign in to your desktop, or keep the secret in a file",
		ErrNoKeychain)
}

// ask makes one request, for which the keychain may first have to ask the user.
func (s *Sealed) ask(ctx context.Context, request func() (string, error)) (string, error) {
	type answer struct {
		text string
		err  error
	}
	answers := make(chan answer, 1)
	go func() {
		var a answer
		if usesBus {
			a.err = s.connect()
		}
		if a.err == nil {
			a.text, a.err = request()
		}
		answers <- a
	}()
	select {
	case a := <-answers:
		return a.text, explain(a.err)
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case <-time.After(patience):
		return "", errors.New("the keychain did not answer in a minute; unlock it, and try again")
	}
}

func explain(err error) error {
	var onBus dbus.Error
	_ = errors.As(err, &onBus)
	nobody := []string{"org.freedesktop.DBus.Error.ServiceUnknown", "org.freedesktop.DBus.Error.NameHasNoOwner"}
	switch {
	case err == nil, errors.Is(err, ErrNoKeychain):
		return err
	case errors.Is(err, keyring.ErrNotFound):
		return errKeyGone
	case errors.Is(err, keyring.ErrUnsupportedPlatform), slices.Contains(nobody, onBus.Name):
		return fmt.Errorf("%w, as no Secret Service runs; start one, or keep the secret in a file", ErrNoKeychain)
	case strings.Contains(err.Error(), "unlock"), strings.HasSuffix(onBus.Name, ".IsLocked"):
		return errors.New("the keychain is locked; unlock it, and try again")
	}
	return fmt.Errorf("the keychain refused (%w); check that it is set up and unlocked, or keep the secret in a file", err)
}
