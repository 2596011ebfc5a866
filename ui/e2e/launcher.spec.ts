import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { checkScreen, expect, fakeClaude, ok, test } from './harness/index.ts'

test('a first run says what to do, from signing in to a missing agent', async ({ page, startPerch }) => {
  const perch = await startPerch()
  await page.goto(perch.url + '/#code=SPENT')
  await expect(page.getByText('has been used or has expired')).toBeVisible()
  await expect(page.getByRole('heading', { name: 'Sign this browser in' })).toBeVisible()
  await checkScreen(page, 'sign-in')

  await perch.open(page)
  await expect(page.getByRole('link', { name: /Reach it from your phone/ })).toBeVisible()
  expect(page.url()).toBe(perch.url + '/')
  await checkScreen(page, 'first-run')
  await page.getByRole('link', { name: /Install an agent/ }).tap()
  await expect(page.getByText('Claude Code is not installed')).toBeVisible()

  await page.goto(perch.url + '/app/nowhere')
  await expect(page.getByText('No such page')).toBeVisible()
  await page.getByRole('button', { name: 'Back' }).tap()
  await expect(page.getByRole('heading', { name: 'Put an agent to work' })).toBeVisible()
})

test('the launcher finds or makes a folder, keeps its draft and remembers its choices', async ({
  page,
  startPerch,
}) => {
  const perch = await startPerch({ env: fakeClaude() })
  const dir = perch.project('my code/Shop Front', { 'src/a.ts': '', '.hidden/b': '' })
  const sessions = async () => (await ok(perch.api.GET('/api/v1/sessions'))).sessions
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true })
  const prompt = page.getByRole('textbox', { name: 'Prompt' })
  const path = page.getByRole('textbox', { name: 'Path' })
  await perch.open(page)
  await page.getByRole('link', { name: 'New session' }).tap()
  await prompt.fill('Tidy the basket')

  await button('Start').tap()
  await button('my code').tap()
  await expect(path).toHaveValue('~/my code/')
  await path.fill('~/my code/sho')
  await button('Shop Front').tap()
  await expect(button('src')).toBeVisible()
  await expect(button('.hidden')).toBeHidden()
  await checkScreen(page, 'folders')
  await path.fill(' ~/my code/Shop Front/ ')
  await button('Use this folder').tap()
  await expect(button(/^Folder: Shop Front/)).toBeVisible()

  await button(/^Mode:/).tap()
  await checkScreen(page, 'launcher-modes')
  await page.getByRole('menuitemradio', { name: /^Plan/ }).tap()
  await button(/^Model:/).tap()
  await button(/^Opus/).first().tap()
  await button('Close').tap()
  await page.reload()
  await expect(prompt).toHaveValue('Tidy the basket')
  await button('Start').tap()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Tidy the basket')
  expect(await sessions()).toMatchObject([{ spec: { dir, mode: 'plan', model: expect.stringContaining('opus') } }])

  await page.goBack()
  await page.getByRole('link', { name: 'New session in Shop Front' }).tap()
  await expect(prompt).toHaveValue('')
  await expect(button('Mode: Plan')).toBeVisible()
  await checkScreen(page, 'launcher')

  await button(/^Folder:/).tap()
  await path.fill('~/new place/app')
  await button('Create “app”').tap()
  await expect(button(/^Folder: app/)).toBeVisible()
  const made = join(perch.home, 'new place/app')
  expect(existsSync(made)).toBe(true)

  rmSync(made, { recursive: true })
  await prompt.fill('Not lost')
  await button('Start').tap()
  await expect(page.getByRole('alert')).toContainText('new place/app')
  await expect(prompt).toHaveValue('Not lost')
  await page.setViewportSize({ width: 390, height: 450 })
  await expect(button('Start')).toBeInViewport({ ratio: 1 })
  await checkScreen(page, 'launcher-refused')
  expect(await sessions()).toHaveLength(1)
})

test('settings change the default mode, log the machine in and show what is wrong', async ({
  page,
  startPerch,
  tailnet,
}) => {
  await tailnet.setPolicy({ LoginPage: true, HTTPSOff: true })
  const perch = await startPerch({ env: { ...tailnet.env, ...fakeClaude() } })
  await perch.open(page, '/app/settings')
  await page.getByRole('button', { name: /^Accept edits/ }).tap()
  await expect(page.getByRole('button', { name: /^Accept edits/, pressed: true })).toBeVisible()
  expect((await ok(perch.api.GET('/api/v1/settings'))).default_mode).toBe('accept_edits')
  await expect(page.getByText('Not on a tailnet')).toBeVisible()
  await checkScreen(page, 'settings')

  await page.getByRole('button', { name: 'Log in to Tailscale' }).tap()
  const login = await page.getByRole('link', { name: 'Open the login page' }).getAttribute('href')
  await fetch(login!)
  await expect(page.getByText('Get a certificate for')).toBeVisible({ timeout: 60_000 })
  await checkScreen(page, 'settings-problem')

  await tailnet.setPolicy({ LoginPage: true })
  await expect(page.getByRole('img', { name: `QR code for ${tailnet.url('studio')}` })).toBeVisible({ timeout: 60_000 })
  await expect(page.getByText('Turn on HTTPS certificates')).toBeHidden()
  await page.getByRole('button', { name: 'Back' }).tap()
  await page.getByRole('link', { name: 'New session' }).tap()
  await expect(page.getByRole('button', { name: 'Mode: Accept edits' })).toBeVisible()
})
