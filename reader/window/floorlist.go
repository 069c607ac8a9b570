package window

// refusedIDs holds the macOS apps that keep credentials, show them or run
// code. None of the ids has been checked on a Mac.
var refusedIDs = setOf(promptIDs + terminalIDs + passwordManagerIDs + sensitivePaneIDs)

// Alerts and banners are among the prompts because they carry one-time codes.
const promptIDs = `
	com.apple.securityagent com.apple.loginwindow com.apple.coreautha
	com.apple.localauthentication.uiagent com.apple.tcc.authorizationpromptservice
	com.apple.netauthagent com.apple.platformsso.platformssouiagent
	com.apple.security.keychain-circle-notification com.apple.keychainaccess com.apple.passwords
	com.apple.passwords.menubarextra com.apple.autofillpanelservice
	com.apple.safariplatformsupport.helper com.apple.authenticationservices.helper
	com.apple.usernotificationcenter com.apple.notificationcenterui`

const terminalIDs = `
	com.apple.terminal com.googlecode.iterm2 dev.warp.warp-stable com.mitchellh.ghostty
	org.alacritty net.kovidgoyal.kitty com.github.wez.wezterm co.zeit.hyper org.tabby
	com.raphaelamorim.rio com.termius-dmg.mac com.cmuxterm.app`

const passwordManagerIDs = `
	com.1password.1password com.agilebits.onepassword7 com.bitwarden.desktop com.lastpass.lastpass
	com.lastpass.lastpassmacdesktop com.dashlane.dashlanephonefinal
	com.keepersecurity.passwordmanager in.sinew.enpass-desktop org.keepassxc.keepassxc
	me.proton.pass.electron com.nordsec.nordpass com.sibersystems.roboform
	com.sibersystems.roboformmac`

// System Settings runs each pane as an extension, in a process of its own.
const sensitivePaneIDs = `
	com.apple.settings.privacysecurity.extension com.apple.walletsettingsextension
	com.apple.systempreferences.appleidsettings com.apple.wifi-settings-extension
	com.apple.networkextensionsettingsui.nesettingsuiextension
	com.apple.users-groups-settings.extension com.apple.touch-id-settings.extension
	com.apple.lock-screen-settings.extension com.apple.family-settings.extension
	com.apple.internet-accounts-settings.extension com.apple.game-center-settings.extension
	com.apple.screen-time-settings.extension com.apple.sharing-settings.extension
	com.apple.loginitems-settings.extension com.apple.network-settings.extension`
