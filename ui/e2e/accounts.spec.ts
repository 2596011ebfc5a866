import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, ok, script, test } from './harness/index.ts'

test.use({ timezoneId: 'Asia/Tokyo' })

test('a session meets its quota, and goes on with another account', async ({ page, model, startPerch }) => {
  const perch = await startPerch({ env: { ...model.env, ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'home' } })
  for (const [name, variable] of Object.entries({ work: 'CLAUDE_CODE_OAUTH_TOKEN', metered: 'ANTHROPIC_API_KEY' }))
    await ok(perch.api.POST('/api/v1/accounts', { body: { name, env: { [variable]: name } } }))
  const prompt = script('Tidy the parser', { text: 'Tidied.', key: 'home', quota: { spent: true, week_used: 0.84 } })
  const session = await perch.session({ title: 'Tidy the parser', prompt })

  await perch.open(page, session.path)
  const chat = chatOn(page)
  await expect(chat.problem).toContainText('The quota resets at')
  await expect(chat.problem.getByRole('button')).toHaveText([/The quota is spent/, '', '', 'Continue on work'])
  await expect(page.locator('main')).not.toContainText('UTC')
  await expect(chat.message).toBeHidden()
  await checkScreen(page, 'accounts-wall')
  await chat.other(/^Continue at /)
  await expect(chat.problem).toContainText('It goes on by itself at')
  const { plans } = await ok(perch.api.GET('/api/v1/accounts'))
  const inTokyo = new Date(plans[0]!.at).toLocaleTimeString('en-US', { timeZone: 'Asia/Tokyo', timeStyle: 'short' })
  await expect(chat.problem).toContainText(inTokyo)
  await chat.button('Back').click()
  await expect(page.getByRole('link', { name: /Tidy the parser.*Goes on by itself at/ })).toBeVisible()
  await page.getByRole('link', { name: /Tidy the parser/ }).click()
  await chat.other('Continue on work')
  await expect(page.getByText('Tidied.', { exact: true })).toBeVisible()

  await chat.mode('Accept edits')
  await chat.send(script('Go on', { gate: 'two-accounts', text: 'Gone on.' }))
  await expect(chat.button('Stop')).toBeVisible()
  const cut = (chip: HTMLElement) =>
    [chip, ...chip.children].some((part) => part.matches(':not(.sr-only)') && part.scrollWidth > part.clientWidth + 1)
  for (const width of [320, 390]) {
    await page.setViewportSize({ width, height: 664 })
    await expect.poll(() => chat.button('Mode: Accept edits').evaluate(cut)).toBe(false)
    await expect(chat.button('Send')).toBeInViewport({ ratio: 1 })
  }
  await checkScreen(page, 'accounts-chips')
  await model.release('two-accounts')
  await chat.button('Model: work').click()
  await expect(chat.button(/^default Spent until/)).toBeVisible()
  await checkScreen(page, 'accounts-sheet')
  await chat.button(/^metered/).click()
  await perch.until(session.id, ({ spec }) => spec.account === 'metered')

  await perch.open(page)
  await page.getByRole('button', { name: 'Quota 100%' }).tap()
  const quota = page.getByRole('dialog', { name: 'Quota' })
  await expect(quota.getByRole('group', { name: 'Claude Code · default' })).toContainText(/Spent until.*100%.*84%/s)
  await expect(quota.getByRole('group', { name: 'Claude Code · metered' })).toContainText('Billed by use')
  await expect(quota.getByRole('group', { name: 'Claude Code · work' })).toContainText('gave no figures')
  await checkScreen(page, 'accounts-home')
  await page.getByRole('button', { name: 'Close' }).click()

  await page.getByRole('link', { name: 'New session', exact: true }).click()
  await page.getByRole('button', { name: /^Model:/ }).click()
  await page.getByRole('dialog').getByRole('button', { name: /^work/ }).first().click()
  await page.getByRole('button', { name: 'Close' }).click()
  await page.getByRole('button', { name: 'Start', exact: true }).click()
  await page.waitForURL(/\/s\//)
  expect((await perch.state(page.url().split('/').at(-1)!)).spec.account).toBe('work')

  await perch.open(page, '/app/m/local/accounts')
  await page.getByRole('switch', { name: 'Automatic failover' }).click()
  await expect(page.getByRole('switch', { name: 'Automatic failover' })).toBeChecked()
  await checkScreen(page, 'accounts-list')
})

// The real logins cannot succeed offline.
const vendor = `#!/bin/sh
case "$*" in
*status) test -f "$CLAUDE_CONFIG_DIR/login" ;;
*device-auth) echo 'Open https://example.com/device and enter ABCD-12345'; exec sleep 600 ;;
*login*) echo 'Visit https://example.com/authorize?state=S'; read -r code
  test "$code" = 'good#S' || { echo 'That code is not valid.'; exit 1; }; touch "$CLAUDE_CONFIG_DIR/login" ;;
esac
`

test('an account is added from the phone, and removed', async ({ page, startPerch }) => {
  const perch = await startPerch({ env: { CLAUDE_BIN: '~/bin/vendor', CODEX_BIN: '~/bin/vendor' } })
  chmodSync(join(perch.project('bin', { vendor }), 'vendor'), 0o700)
  await perch.open(page, '/app/settings')
  await page.getByRole('link', { name: /^Accounts/ }).click()
  const sheet = page.getByRole('dialog')
  const add = async (agent: number, name: string) => {
    await page.getByRole('button', { name: 'Add an account' }).nth(agent).click()
    await sheet.getByLabel('Name').fill(name)
  }
  const paste = async (code: string) => {
    await sheet.getByLabel('Code').fill(code)
    await sheet.getByRole('button', { name: 'Finish' }).click()
  }

  await add(0, 'My work')
  await checkScreen(page, 'accounts-add')
  await sheet.getByRole('button', { name: 'Sign in' }).click()
  await paste('bad')
  await expect(sheet.getByRole('alert')).toContainText('That code is not valid.')
  await sheet.getByRole('button', { name: 'Try again' }).click()
  await expect(sheet.getByRole('link')).toHaveAttribute('href', 'https://example.com/authorize?state=S')
  await page.reload()
  await sheet.getByLabel('Code').waitFor()
  await checkScreen(page, 'accounts-code')
  await paste(' good ')
  await expect(page.getByText('My work is signed in.')).toBeVisible()

  await add(1, 'team')
  await sheet.getByRole('button', { name: 'Sign in' }).click()
  await expect(sheet).toContainText('ABCD-12345')
  await sheet.getByRole('button', { name: 'Cancel' }).click()
  await expect(sheet).toBeHidden()
  await expect(page.getByRole('group', { name: 'team' })).toBeHidden()

  await page.getByRole('button', { name: 'Actions for My work' }).click()
  await page.getByRole('menuitem', { name: 'Remove' }).click()
  await sheet.getByRole('button', { name: 'Remove' }).click()
  await expect(page.getByRole('group', { name: 'My work' })).toBeHidden()
})
