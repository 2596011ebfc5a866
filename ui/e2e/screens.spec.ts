import { execSync } from 'node:child_process'
import { crawl } from './harness/crawl.ts'
import { expect, fakeClaude, ok, test, type Perch } from './harness/index.ts'
import { declaredScreens } from './harness/screens.ts'

/** Makes one of each thing that has a screen of its own. */
async function furnish(perch: Perch) {
  const dir = perch.project('shop', { 'cart.go': 'package shop\n' })
  execSync('git init -qb main; git add .; git -c user.name=T -c user.email=t@example.com commit -qm First', {
    cwd: dir,
  })
  const { id } = await perch.session({ dir, worktree: { branch: 'tax' }, title: 'Add tax', prompt: 'say Added.' })
  await perch.until(id, ({ turn }) => turn?.outcome)
  await ok(perch.api.POST('/api/v1/schedules', { body: { dir, prompt: 'say Done.', cron: '0 0 1 1 *' } }))
  const line = { type: 'user', uuid: 'u', cwd: dir, timestamp: new Date(), message: { content: 'Why is it slow?' } }
  perch.project('.claude/projects/shop', { 'desk.jsonl': JSON.stringify(line) + '\n' })
}

test('every screen can be reached by taps from Home', async ({ page, startPerch }) => {
  test.slow()
  const perch = await startPerch({ env: fakeClaude() })
  await furnish(perch)
  // A copy takes two machines, so standby.spec.ts taps its way there.
  const screens = declaredScreens().filter(({ pattern }) => pattern !== '/app/m/:machine/copies/:id')
  expect(screens).toContainEqual({ feature: 'settings', pattern: '/app/settings' })
  await perch.open(page)
  await page.getByRole('link', { name: /Add tax/ }).waitFor()

  const { missed, deadLinks } = await crawl(page, screens)
  expect.soft(deadLinks, 'links that lead to no screen').toEqual([])
  expect(missed, 'screens with no way in; if one shows a kind of thing, have furnish make one').toEqual([])
})
