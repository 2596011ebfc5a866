// Package telegram drives sessions from a Telegram bot, by outbound long polling. One goroutine takes updates, one
// turns the log into a durable outbox, and one for each chat empties that and streams the open reply.
package telegram

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"perch/agents"
	"perch/agents/session"
	"perch/node/channel"
	"perch/node/telegram/botapi"
	"perch/store"
)

const (
	// TokenVariable holds a token that takes the place of a pasted one.
	TokenVariable = "PERCH_TELEGRAM_TOKEN"

	channelName = "telegram"
	// connectedKey says that a token was saved, so that one which a restore lacks is missed.
	connectedKey = "telegram:connected"
	detailKey    = "telegram:detail"
)

// Config is what a Service works with.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	// API is the Bot API's base URL, and Token the value of TokenVariable.
	API, Token string
	// Link returns the address of a session in the app.
	Link           func(session string) string
	PrivateFolders func(context.Context) (channel.PrivateFolders, error)
	Transcribe     func(context.Context, []byte) (string, error)
	// Changed is called when Status has changed. It must not block.
	Changed func()
}

// TelegramStatus never holds the token.
type TelegramStatus struct {
	Token   string           `json:"token" enum:"none,saved,environment" doc:"Where the bot's token comes from."`
	Bot     string           `json:"bot,omitempty" doc:"The bot's username, once Telegram has said it."`
	Detail  bool             `json:"detail" doc:"Commands, diffs and output may leave the machine."`
	People  []channel.Person `json:"people"`
	Problem *agents.Problem  `json:"problem,omitempty" doc:"Why messages are not arriving."`
}

// Service is this machine's bot. With no token it runs nothing.
type Service struct {
	Config
	detail atomic.Bool

	mu      sync.Mutex      // held while the bot is replaced
	life    context.Context // nil until Run
	current atomic.Pointer[relay]
}

// Open contacts nobody.
func Open(ctx context.Context, config Config) (*Service, error) {
	s := &Service{Config: config}
	var detail bool
	if _, err := s.Store.Setting(ctx, "", detailKey, &detail); err != nil {
		return nil, err
	}
	s.detail.Store(detail)
	token, _ := findToken(config.Token)
	if config.Token == "" {
		s.Store.Secrets().Get(store.SecretTelegram, "", &token)
	}
	return s, s.replace(ctx, token)
}

// Run serves the bot, and any that replaces it, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	s.mu.Lock()
	s.life = ctx
	s.current.Load().start(ctx)
	s.mu.Unlock()
	<-ctx.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current.Load().stop()
}

// replace ends the running bot, and begins the token's if there is one.
func (s *Service) replace(ctx context.Context, token string) (err error) {
	s.current.Swap(nil).stop()
	defer s.Changed()
	if token == "" {
		return nil
	}
	next, err := newRelay(ctx, s, token)
	if err != nil {
		return err
	}
	if s.life != nil {
		next.start(s.life)
	}
	s.current.Store(next)
	return nil
}

// findToken also takes a token with its quotes, or with the rest of BotFather's message.
func findToken(pasted string) (string, *agents.Problem) {
	if found := botapi.TokenShape.FindAllString(pasted, 2); len(found) == 1 {
		return found[0], nil
	}
	return "", agents.Problemf(agents.CodeInvalid, "That is not one bot's token.").
		WithRemedy("Paste what @BotFather gave you: digits, a colon, and about 35 more characters.")
}

// SetToken checks a token with Telegram and stores it. Another bot's token ends every pairing.
func (s *Service) SetToken(ctx context.Context, pasted string) error {
	token, invalid := findToken(pasted)
	if invalid != nil {
		return invalid
	}
	return s.storeToken(ctx, token)
}

// Disconnect forgets the token and every pairing.
func (s *Service) Disconnect(ctx context.Context) error { return s.storeToken(ctx, "") }

func (s *Service) storeToken(ctx context.Context, token string) error {
	if s.Token != "" {
		return &agents.Problem{
			Code: agents.CodeInvalid, Detail: "The token is set by " + TokenVariable + ".",
			Remedy: "Change it there, and restart perch.",
		}
	}
	if token != "" {
		if _, err := botapi.New(s.API, token).Username(ctx); err != nil {
			return botapi.Explain(err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx = context.WithoutCancel(ctx)
	if err := s.saveToken(ctx, token); err != nil {
		return err
	}
	if err := s.replace(ctx, token); err != nil || token != "" {
		return err
	}
	_, err := channel.OpenRoster(ctx, s.Store, channelName, "")
	return err
}

// saveToken ends with the secret, which alone decides what bot runs.
func (s *Service) saveToken(ctx context.Context, token string) error {
	if err := s.Store.SetSetting(ctx, "", connectedKey, token != ""); err != nil {
		return err
	} else if token == "" {
		return s.Store.Secrets().Delete(store.SecretTelegram)
	}
	return s.Store.Secrets().Set(store.SecretTelegram, "", token)
}

// missingToken is the problem of a machine with no bot whose database says that it had one.
func (s *Service) missingToken(ctx context.Context) (*agents.Problem, error) {
	var connected bool
	if _, err := s.Store.Setting(ctx, "", connectedKey, &connected); !connected {
		return nil, err
	}
	return agents.Problemf(agents.CodeSecretMissing, "The bot's token is missing, since backups do not hold it.").
		WithRemedy("Paste it again in the app's settings under Telegram, or run `perch telegram connect`. " +
			"`perch telegram disconnect` does without a bot."), nil
}

// SetDetail says whether commands, diffs and output may leave. Turning it off also holds back what is queued.
func (s *Service) SetDetail(ctx context.Context, detail bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.Store.SetSetting(ctx, "", detailKey, detail); err != nil {
		return err
	}
	s.detail.Store(detail)
	s.Changed()
	return nil
}

func (s *Service) policy() channel.Policy { return channel.Policy{Detail: s.detail.Load()} }

// Status calls nobody: it is what the last poll showed.
func (s *Service) Status(ctx context.Context) (status TelegramStatus, err error) {
	status = TelegramStatus{Token: "none", Detail: s.detail.Load(), People: []channel.Person{}}
	if r := s.current.Load(); r != nil {
		status.Token, status.Bot, status.Problem = "saved", r.username(), r.trouble.Load()
		status.People, err = r.roster.People(ctx)
	} else {
		status.Problem, err = s.missingToken(ctx)
	}
	if s.Token != "" {
		status.Token = "environment"
		if _, invalid := findToken(s.Token); invalid != nil {
			status.Problem = &agents.Problem{
				Code: invalid.Code, Detail: TokenVariable + " does not hold one bot's token.",
				Remedy: "Set it to what @BotFather gave you, and restart perch.",
			}
		}
	}
	return status, err
}

// Approve pairs the person who was given a code, and tells them.
func (s *Service) Approve(ctx context.Context, code string) error {
	r := s.current.Load()
	if r == nil {
		return agents.Problemf(agents.CodeInvalid, "No bot is connected.").WithRemedy("Paste a bot's token first.")
	}
	person, err := r.roster.Approve(ctx, code)
	if err != nil {
		return err
	}
	defer s.Changed()
	chat, err := r.roster.Enter(ctx, person, person) // A private chat has its person's id.
	if err != nil {
		return err
	}
	return r.post(ctx, chat.ID, say("You are paired.\n\n"+help()))
}

// Revoke ends a person's access, or turns their code down.
func (s *Service) Revoke(ctx context.Context, person string) error {
	r := s.current.Load()
	if r == nil {
		return nil
	}
	defer s.Changed()
	defer r.wakeAll()
	return r.roster.Revoke(ctx, strings.TrimSpace(person))
}
