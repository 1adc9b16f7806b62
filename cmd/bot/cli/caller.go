package cli

import (
	"fmt"
	"os"
	"os/user"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/tools"
)

// newCaller returns the person that --as names, or the local operator if as is empty.
func newCaller(as string, roles config.Roles) (tools.Caller, error) {
	caller := localOperator()
	if as == "" {
		return caller, nil
	}

	person, err := rules.ParsePerson(as)
	if err != nil {
		return tools.Caller{}, fmt.Errorf("--as: %w", err)
	}
	caller.Operator = caller.Account
	caller.Person = person
	caller.Role = tools.RoleByName(roles, person)
	return caller, nil
}

// localOperator is an admin, because whoever can run prodsec here can also open its database.
func localOperator() tools.Caller {
	return tools.Caller{
		Person: rules.Person{Account: accountName()},
		Role:   tools.Admin,
		Door:   "cli",
		Reach:  tools.Read | tools.Write | tools.Direct | tools.Local,
	}
}

func accountName() string {
	current, err := user.Current()
	if err != nil || current.Username == "" {
		return fmt.Sprint("uid ", os.Getuid())
	}
	return current.Username
}
