import { execFileSync } from 'node:child_process'
import { checkScreen, expect, ok, test } from './harness/index.ts'
import { program } from './harness/programs.ts'

test('backups are made and deleted in the app, and a restore says what it reset', async ({ page, startPerch }) => {
  const perch = await startPerch()
  await perch.session({ mode: 'yolo' })
  await ok(perch.api.PATCH('/api/v1/settings', { body: { default_mode: 'yolo' } }))
  await perch.open(page, '/app/settings')
  await page.getByRole('link', { name: 'Backups' }).click()
  await expect(page.getByText('None yet')).toBeVisible()
  await page.getByRole('button', { name: 'Back up now' }).click()
  await expect(page.getByText('Daily ·')).toBeVisible()

  const { backups } = await ok(perch.api.GET('/api/v1/data'))
  await perch.stop()
  execFileSync(program('cmd/perch'), ['restore', '--data', perch.data, backups[0]!.file])
  await perch.start()
  await perch.open(page, '/app/m/local/backups')
  await expect(page.getByText('Before a restore ·')).toBeVisible()
  await checkScreen(page, 'backups')
  await page.getByRole('button', { name: 'Delete the backup' }).last().click()
  await page.getByRole('button', { name: 'Delete', exact: true }).click()
  await expect(page.getByText('Daily ·')).toBeHidden()

  await page.goto(perch.url)
  await expect(page.getByText('Sessions set back to Ask mode: 1')).toBeVisible()
  await checkScreen(page, 'restored')
  await page.getByRole('button', { name: 'Dismiss' }).click()
  await expect(page.getByText('was restored')).toBeHidden()
})
