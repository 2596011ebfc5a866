import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { checkScreen, expect, fakeClaude, test } from './harness/index.ts'

test('a signed-out agent is named on Home, in the launcher and in Settings', async ({ page, startPerch }) => {
  const folder = mkdtempSync(join(tmpdir(), 'perch-login-'))
  const [program, login] = [join(folder, 'claude'), join(folder, 'login')]
  const script = `#!/bin/sh\n[ "$1" = auth ] && [ ! -e '${login}' ] && exit 1\nexec '${fakeClaude().CLAUDE_BIN}' "$@"\n`
  writeFileSync(program, script, { mode: 0o755 })
  const perch = await startPerch({ env: { CLAUDE_BIN: program } })
  async function leadsToSignIn(name: string | RegExp) {
    await page.getByRole('link', { name, exact: true }).tap()
    await expect(page.getByRole('dialog', { name: 'Sign in default' })).toBeVisible()
    await page.goBack()
  }

  await perch.open(page)
  await leadsToSignIn(/^Sign in to Claude Code/)
  await expect(page.getByText('An agent is installed')).toBeHidden()
  await perch.session({ title: 'Round the totals' })
  await expect(page.getByText('Claude Code is not signed in.')).toBeVisible()
  await checkScreen(page, 'signed-out-home')
  await leadsToSignIn('Sign in')

  await page.getByRole('link', { name: 'New session', exact: true }).tap()
  await expect(page.getByRole('region', { name: 'Launcher' })).toContainText('Claude Code is not signed in.')
  await checkScreen(page, 'signed-out-launcher')
  await leadsToSignIn('Sign in')

  await perch.open(page, '/app/settings')
  await leadsToSignIn('Sign in to Claude Code')
  writeFileSync(login, '')
  await page.reload()
  await expect(page.getByText('Installed', { exact: true })).toBeVisible()
  rmSync(folder, { recursive: true })
})
