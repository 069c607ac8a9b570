-- Prints the service of each enabled account, one a line, and changes nothing.
-- Asking for the accounts is what makes macOS show its Automation prompt.
on run
	set theNames to ""
	with timeout of 3600 seconds
		tell application "Messages"
			repeat with theAccount in (get every account)
				-- Some accounts have a type that cannot be read.
				try
					if enabled of theAccount then
						set theType to service type of theAccount
						if theType is iMessage then
							set theName to "iMessage"
						else if theType is SMS then
							set theName to "SMS"
						else
							set theName to theType as text
						end if
						set theNames to theNames & theName & linefeed
					end if
				end try
			end repeat
		end tell
	end timeout
	return theNames
end run
