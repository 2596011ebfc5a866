// Takes the pictures in docs/screenshots: two real servers on a tailnet, with Claude Code on the scripted model.
import type { Page } from '@playwright/test'
import { execSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, laptop, ok, test, type Perch } from '../harness/index.ts'
import { repository } from '../harness/programs.ts'
import { files, prompter, scenes } from './scenes.ts'

async function shoot(page: Page, name: string, colorScheme: 'light' | 'dark') {
  await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
  await expect(page.locator('[data-ask] [aria-disabled=true]')).toHaveCount(0)
  await page.screenshot({ path: join(repository, 'docs/screenshots', `${name}.png`) })
}

test('screenshots', async ({ tailnet, model }) => {
  const env = { ...model.env, ANTHROPIC_BASE_URL: await prompter(model.url) }
  const [studio, server] = await Promise.all([tailnet.serve('studio', { env }), tailnet.serve('server', { env })])

  async function play(perch: Perch, project: string, branch: string, prompt: keyof typeof scenes) {
    const dir = join(perch.home, 'code', project)
    if (!existsSync(dir)) {
      perch.project(`code/${project}`, files)
      const identity = 'git config user.name You; git config user.email you@example.com'
      execSync(`git init -qb ${branch}; ${identity}; git add .; git commit -qm First`, { cwd: dir })
    }
    const { id } = await perch.session({
      dir,
      mode: 'accept_edits',
      worktree: 'edit' in scenes[prompt][0]! ? {} : undefined,
    })
    await perch.change(id, { allowlist: [{ prefix: 'npm run build' }] })
    await perch.prompt(id, prompt)
    await perch.until(id, ({ turn, asks }) => turn?.outcome || asks?.length || turn?.step?.includes('build'))
    return { id, dir }
  }
  await play(studio, 'handbook', 'main', 'Draft the release notes')
  await play(studio, 'shop', 'main', 'Why is the search page slow?')
  const { id, dir } = await play(studio, 'shop', 'main', 'Let a discount code expire')
  await ok(studio.api.PATCH('/api/v1/project', { params: { query: { dir } }, body: { check: 'npm test' } }))
  await ok(
    studio.api.POST('/api/v1/sessions/{id}/commands', { params: { path: { id } }, body: { command: 'npm test' } }),
  )
  await play(server, 'blog', 'new-router', 'Move the blog to the new router')
  await play(studio, 'shop', 'main', 'Fix the checkout total for quantities')

  async function open(page: Page) {
    await page.addInitScript(() => localStorage.setItem('push:decided', 'true'))
    await page.goto(tailnet.url('studio'))
    await expect(page.getByRole('link', { name: /Move the blog/ })).toBeVisible()
    return async (title: string, shows: string) => {
      await page.getByRole('link', { name: title }).first().click()
      await expect(page.getByRole('region', { name: 'Conversation' })).toContainText(shows)
    }
  }

  const phone = await tailnet.phone({ deviceScaleFactor: 1.5 })
  const visit = await open(phone)
  await visit('Draft the release notes', 'They are drafted')
  await phone.goBack()
  await expect(phone.getByText('Check passed')).toBeVisible()
  await shoot(phone, 'home', 'light')
  await visit('Let a discount code expire', 'no longer counts')
  await phone.getByRole('button', { name: 'Changes', exact: true }).click()
  await expect(phone.getByText('Passed on exactly this')).toBeVisible()
  await phone.getByRole('article').locator('[data-scope=keyword]').first().waitFor()
  await shoot(phone, 'changes', 'light')
  await phone.getByRole('button', { name: 'Commit', exact: true }).click()
  await expect(phone.getByRole('dialog').getByLabel('Message')).toHaveValue(/discount/)
  await shoot(phone, 'commit', 'light')
  await phone.goto(tailnet.url('studio'))
  await visit('Fix the checkout total', 'run the tests')
  await phone.locator('[data-scope=keyword]').first().waitFor()
  await shoot(phone, 'chat', 'dark')
  await phone.goBack()
  await phone.getByRole('link', { name: 'New session', exact: true }).click()
  await phone.getByRole('textbox', { name: 'Prompt' }).fill('Add gift cards to the checkout')
  await expect(phone.getByRole('button', { name: /^Folder: shop ~/ })).toBeVisible()
  await shoot(phone, 'launcher', 'light')

  const wide = await tailnet.phone(laptop)
  const visitWide = await open(wide)
  await visitWide('Move the blog', 'Reading the routes')
  await visitWide('Fix the checkout total', 'run the tests')
  await wide.locator('[data-scope=keyword]').waitFor()
  await wide.getByRole('button', { name: 'Changes', exact: true }).click()
  await wide.getByRole('article', { name: 'src/total.js' }).waitFor()
  await shoot(wide, 'laptop', 'dark')
})
