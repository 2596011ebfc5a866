package agents

// AccountDriver is a driver whose agent keeps its login in a folder of our choosing, and so can have named accounts.
type AccountDriver interface {
	// Home describes the agent's folder. environ is the default account's environment.
	Home(environ []string) Home
}

// Home is what accounts need to know of an agent.
type Home struct {
	// Dir is the default account's folder, and DirVar the variable that chooses another.
	Dir, DirVar string
	// Env is laid over a named account's environment. An entry with no "=" removes that variable, as it must for those
	// that would take the place of the account's own login.
	Env []string
	// Shared names the entries of the default folder that hold instructions and no login. A folder that perch made
	// links to them.
	Shared []string
	// Settings is the file whose Inherited keys hold the person's rules and no login. A folder that perch made follows
	// the default's, so that no rule is lost by changing account.
	Settings  string
	Inherited []string
	// Transcripts is a pattern, from the folder, for the file of the conversation whose id is %s. A folder beside it
	// that has its name without the extension belongs to it. It is empty if all accounts share their conversations.
	Transcripts string
	// Database is the path of the database in which all accounts keep their conversations, if there is one.
	Database string

	// Logins are the ways to sign in that need no terminal, the best first.
	Logins []LoginMethod
	// Login and Logout are the arguments for a terminal on the machine.
	Login, Logout []string
	// FragileLogin is set if the login command drops the old login before it has a new one.
	FragileLogin *FragileLogin
	// OwnProvider, if not nil, tells from a folder that its agent may work with no login, whatever Info.LoginCheck
	// says.
	OwnProvider func(dir string) bool
	// Metered tells from the output of Info.LoginCheck that use is billed, with no quota. It is nil for an agent that
	// reports no quota at all.
	Metered func(output string) bool
}

// FragileLogin names the entries of an account's folder that a sign-in elsewhere needs.
type FragileLogin struct {
	// File holds the login, unless a keychain does.
	File string
	// Settings may restrict or redirect a sign-in.
	Settings []string
}

// LoginMethod is a vendor's own login command that prints a link.
type LoginMethod struct {
	Name  string   `json:"name"`
	Title string   `json:"title"`
	Note  string   `json:"note,omitempty" doc:"What the person must do first."`
	Args  []string `json:"-"`
	// Device is set when the person types a printed code into the page, and brings nothing back.
	Device bool `json:"-"`
}
