<!-- One large radio button or checkbox, with its explanation. -->
<script lang="ts">
  interface Props {
    name: string
    label: string
    hint?: string
    multiple?: boolean
    checked: boolean
    onchange: () => void
  }
  const { name, label, hint, multiple = false, checked, onchange }: Props = $props()
</script>

<label class={{ checked }}>
  <input type={multiple ? 'checkbox' : 'radio'} {name} {checked} {onchange} />
  <span>
    {label}{#if hint}<small>{hint}</small>{/if}
  </span>
</label>

<style>
  label {
    display: flex;
    align-items: center;
    gap: var(--s3);
    min-height: var(--tap);
    padding: 6px var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    line-height: 1.3;
    overflow-wrap: anywhere;
    cursor: pointer;
  }
  .checked {
    border-color: var(--accent);
    background: var(--fill);
  }
  input {
    flex: none;
    width: 18px;
    height: 18px;
    margin: 0;
    accent-color: var(--accent);
  }
  small {
    display: block;
    color: var(--text-2);
    font-size: var(--text-s);
  }
</style>
