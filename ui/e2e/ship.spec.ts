import { execSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn } from './chat.ts'
import { checkScreen, expect, laptop, ok, script, test } from './harness/index.ts'

const sh = (cwd: string, command: string) => execSync(command, { cwd }).toString().trim()
const COMMIT = 'git init -qb main; git add .; git -c user.name=T -c user.email=t@example.com commit -qm First'
const HOOK = '#!/bin/sh\n! git grep -n --cached TODO || { echo "lint: no TODO may be committed"; exit 1; }\n'

for (const kind of ['gitea', 'github'] as const) {
  test(`on ${kind}: from a clone to a merge, with no terminal`, async ({ page, model, startPerch, forges }) => {
    test.slow()
    const chat = chatOn(page)
    const perch = await startPerch({ env: model.env })
    const repo = 'shop'
    const { url, token } = await forges.order(kind, 'create', { repo })
    const remote = `${url}/dev/${repo}.git`
    writeFileSync(join(perch.home, '.gitconfig'), '[user]\nname = Ada\nemail = ada@example.com\n')
    const seed = perch.project('seed', {
      'tax.js': 'export const rate = 0\n',
      Makefile: 'test:\n\tgrep -q rate tax.js\n',
    })
    sh(seed, `${COMMIT}; git push -q ${remote.replace('://', `://dev:${token}@`)} main`)
    await forges.order(kind, 'issue', { repo, title: 'Prices lack tax', text: 'Add it.' })

    const link = (name: string | RegExp) => page.getByRole('link', { name })
    const sheet = page.getByRole('dialog')
    const bar = chat.group('Ship')
    const next = (name: string) => bar.getByRole('button', { name, exact: true }).tap()
    const confirm = (name: string) => sheet.getByRole('button', { name, exact: true }).tap()
    const dir = join(perch.home, repo)
    let id = ''
    let turns = 1
    const ended = () => perch.until(id, ({ turn }) => turn?.number === turns && turn.outcome)
    const head = async () => sh((await perch.state(id)).spec.dir, 'git rev-parse HEAD')

    await test.step('connect the forge, and clone by its address', async () => {
      await perch.open(page)
      await chat.button('More').tap()
      await page.getByRole('menuitem', { name: 'Projects' }).tap()
      await link('Clone a repository').tap()
      await page.getByLabel('Address').fill(remote)
      await chat.button('Clone').tap()
      await expect(page.getByRole('alert')).toContainText('wants a sign-in')
      await link('Connect a forge').tap()
      await chat.button(kind === 'gitea' ? 'Gitea or Forgejo' : 'GitHub').tap()
      await page.getByLabel('Address').fill(url)
      await page.getByLabel('Token').fill(token)
      await chat.button('Connect').tap()
      await expect(page.getByText('As dev')).toBeVisible()
      await checkScreen(page, 'forges')
      await page.goBack()
      await expect(page.getByRole('button', { name: 'dev/shop' })).toBeVisible()
      await checkScreen(page, 'clone')
      await chat.button('Clone').tap()
      await expect(link('#1 Prices lack tax')).toBeVisible()
      await checkScreen(page, 'project')
      await chat.button('Accept').tap()
      await link('Settings').tap()
      await page.getByRole('switch', { name: 'A worktree for each task' }).tap()
      await page.getByLabel('Mode').selectOption('Yolo')
      await checkScreen(page, 'project-settings')
      await page.goBack()
      writeFileSync(join(dir, '.git/hooks/pre-commit'), HOOK, { mode: 0o755 })
    })

    await test.step('prompt and review', async () => {
      await link('New session').tap()
      await expect(chat.button('New worktree')).toBeVisible()
      const edit = { edit: 'tax.js', old: '= 0', new: '= 19 // TODO' }
      await page.getByLabel('Prompt').fill(`Add tax to prices\n${script('', edit, { text: 'Prices now have tax.' })}`)
      await chat.button('Start').tap()
      await expect(chat.replies.last()).toContainText('Prices now have tax.')
      id = new URL(page.url()).pathname.split('/').at(-1)!
      await ended()
      await page.goto(perch.url)
      const row = page.getByRole('region', { name: 'To review' }).getByRole('link')
      await expect(row).toContainText(/Add tax to prices.*Prices now have tax\..*\+1.*−1/s)
      await row.tap()
      await chat.button('Changes').tap()
      await expect(page.getByRole('article', { name: 'tax.js' })).toContainText('19 // TODO')
      await checkScreen(page, 'ship-commit-next')
    })

    /** The model does as the prompt says, so each fix is typed after the one that a button has sent. */
    async function fix(told: string, old: string, replacement: string) {
      turns++
      await ended()
      await chat.button('Chat').tap()
      await expect(chat.conversation).toContainText(told)
      await chat.send(script('Go on', { edit: 'tax.js', old, new: replacement }, { text: 'Fixed.' }))
      turns++
      await ended()
      await chat.button('Changes').tap()
    }

    await test.step('commit through a hook that first fails', async () => {
      await next('Commit')
      await expect(sheet.getByLabel('Message')).toHaveValue('Add tax to prices')
      await sheet.getByLabel('Message').fill('Charge tax')
      await checkScreen(page, 'ship-commit')
      await confirm('Commit')
      await expect(bar).toContainText(/lint: no TODO may be committed.*hooks refused it/s)
      await checkScreen(page, 'ship-hook')
      await next('Fix with the agent')
      await fix('no TODO may be committed', '19 // TODO', '19')
      await chat.button('Run the check').tap()
      await expect(chat.group('Check')).toContainText('Passed on exactly this')
      await next('Commit')
      await expect(sheet.getByLabel('Message')).toHaveValue('Charge tax')
      await confirm('Commit')
    })

    await test.step('push, and open a pull request', async () => {
      await next('Push')
      await next('Open pull request')
      await expect(sheet.getByLabel('Title')).toHaveValue('Charge tax')
      await expect(sheet.getByLabel('Description')).toHaveValue(/This passed on the files of.*make test/s)
      await checkScreen(page, 'ship-open')
      await confirm('Open pull request')
      await expect(sheet).toBeHidden()
      await expect(bar).toContainText('Pull request #2')
    })

    await test.step('have a failing check and a review comment fixed', async () => {
      await forges.order(kind, 'check', { repo, commit: await head(), state: 'failure', text: 'want 20, got 19' })
      await forges.order(kind, 'review', { repo, pull: 2, path: 'tax.js', line: 1, text: '<b>Call it vat</b>' })
      await expect(bar).toContainText('1 check failed')
      await checkScreen(page, 'ship-checks')
      await next('Fix checks')
      await fix('want 20, got 19', '19', '20')
      await bar.getByRole('button', { name: 'Pull request #2' }).tap()
      await expect(sheet).toContainText('<b>Call it vat</b>')
      await checkScreen(page, 'ship-pull')
      await confirm('Send to agent')
      await fix('Call it vat', 'rate', 'vat')
      await next('Commit')
      await confirm('Commit')
      await next('Push')
      await expect(bar).toContainText('Checks are running')
      await forges.order(kind, 'check', { repo, commit: await head(), state: 'success' })
    })

    await test.step('merge, and clean up', async () => {
      await next('Merge')
      await confirm('Merge into main')
      await expect(bar).toContainText('Merged into main')
      await page.setViewportSize(laptop.viewport)
      await checkScreen(page, 'ship-laptop')
      await next('Clean up')
      await expect(page.getByText('Cleaned up, and archived.')).toBeVisible()
      expect(existsSync((await perch.state(id)).spec.dir)).toBe(false)
      expect(readFileSync(join(dir, 'tax.js'), 'utf8')).toBe('export const vat = 20\n')
      await page.goto(`${perch.url}/app/list/archived`)
      await expect(page.getByRole('region', { name: 'Archived' })).toContainText(/Add tax to prices.*#2 Merged/s)
    })
  })
}

test('a task takes two taps and the words, and its pull request four', async ({ page, fake, forges }) => {
  const chat = chatOn(page)
  const { url, token } = await forges.order('github', 'create', { repo: 'site' })
  const dir = fake.project('site', { 'index.html': '<h1>Hello</h1>\n' })
  sh(dir, `${COMMIT}; git config user.name Ada; git config user.email ada@example.com`)
  sh(dir, `git remote add origin ${url.replace('://', `://dev:${token}@`)}/dev/site.git; git push -qu origin main`)
  await ok(fake.api.POST('/api/v1/forges', { body: { url, token, kind: 'github' } }))
  const body = { worktree: true, mode: 'yolo' as const, commands: [{ name: 'Count', command: 'ls | wc -l' }] }
  await ok(fake.api.PATCH('/api/v1/project', { params: { query: { dir } }, body }))
  await fake.session({ dir, worktree: {}, title: 'Earlier' })
  await fake.open(page)

  await page.getByRole('link', { name: 'New session in site' }).tap()
  await page.getByLabel('Prompt').fill('Add an icon\n; run touch icon.svg; say Added.')
  await chat.button('Start').tap()
  await expect(chat.group('Changed files')).toContainText('icon.svg')
  await expect(page.locator('main header')).toContainText('perch/add-icon')
  await chat.button('Count').tap()
  await expect(chat.group('Command: ls | wc -l')).toContainText('Exit 0')
  await checkScreen(page, 'project-buttons')

  await chat.button('Changes').tap()
  await chat.button('Commit').tap()
  await chat.button('Commit, then PR').tap()
  await page.getByRole('dialog').getByRole('button', { name: 'Open pull request' }).tap()
  await expect(chat.group('Ship')).toContainText('Pull request #1')
  await ok(fake.api.DELETE('/api/v1/forges/{host}', { params: { path: { host: new URL(url).host } } }))
})

test('six rows fit on Home with an ask open, and each says what became of it', async ({ page, fake }) => {
  const dir = fake.project('store', { 'a.txt': 'a\n' })
  sh(dir, COMMIT)
  const titles = [
    'Add tax to prices',
    'Fix the login redirect',
    'Speed up search',
    'Explain the cache',
    'Rename it',
    'Docs',
  ]
  for (const [n, title] of titles.entries()) {
    const prompt = `${n < 2 ? `run seq ${12 * (n + 1)} > new${n}; ` : ''}say That is done, and the tests pass again.`
    const { id } = await fake.session({ dir, title, mode: 'yolo', prompt })
    await fake.until(id, ({ turn }) => turn?.outcome)
  }
  await fake.session({ dir, title: 'Upgrade the router', prompt: 'ask npm install router@7' })
  await page.setViewportSize({ width: 390, height: 664 })
  await fake.open(page)
  await expect(page.getByRole('region', { name: 'To review' }).getByRole('link')).toHaveText([/\+24/, /\+12/])
  await expect(page.getByRole('button', { name: 'Allow', exact: true })).toBeInViewport({ ratio: 1 })
  await checkScreen(page, 'home-rows')
  for (const name of titles) await expect(page.getByRole('link', { name })).toBeInViewport({ ratio: 1 })
})
